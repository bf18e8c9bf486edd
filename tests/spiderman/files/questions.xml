<?xml version="1.0" encoding="UTF-8"?>
<!-- A question-and-answer site, as pasted from a web page: disabled, and with bare ampersands. -->
<beans>
  <site name="questions" enable="0" url="SITE/question?catalog=1&show=&p=1" reqDelay="0.01s" thread="2">
    <queueRules policy="and">
      <rule type="!regex" value="^.*\.(jpg|png|gif).*$"/>
    </queueRules>
    <targets>
      <sourceRules>
        <rule type="regex" value="SITE/question\?catalog=1&show=&p=\d+">
          <digUrls>
            <field name="pages" isArray="1">
              <parsers>
                <parser xpath="//ul[@class='pager']//a[@href]" attribute="href"/>
                <parser exp="'SITE/question'+$this"/>
              </parsers>
            </field>
            <field name="questions" isArray="1">
              <parsers><parser xpath="//h2//a[@href]" attribute="href"/></parsers>
            </field>
          </digUrls>
        </rule>
      </sourceRules>
      <target name="question">
        <urlRules><rule type="regex" value="SITE/question/\d+_\d+.*"/></urlRules>
        <model>
          <field name="title">
            <parsers><parser xpath="//div[@class='heading']/h1/text()"/></parsers>
          </field>
          <field name="author" isTrim="1">
            <parsers><parser xpath="//div[@class='asker']//a[1]/text()"/></parsers>
          </field>
          <field name="tags" isArray="1">
            <parsers><parser xpath="//div[@class='tags']//a/text()"/></parsers>
          </field>
          <field name="answers" isArray="1">
            <parsers><parser xpath="//li[@class='answer']/text()"/></parsers>
          </field>
          <field name="body">
            <parsers>
              <parser xpath="//div[@class='body']" exp="$output($this)"/>
              <parser exp="$Attrs.xml($this).rm('class').rm('style').ok()"/>
              <parser exp="$Tags.xml($this).rm('iframe').rm('map').empty().ok()"/>
              <parser exp="$Tags.xml($this).kp('p').kp('a').kp('b').ok()"/>
            </parsers>
          </field>
        </model>
      </target>
    </targets>
  </site>
</beans>
